# The libraries that Photic builds against. `make` installs them into .env/ when the system lacks one.
name: photic
channels:
  - conda-forge
dependencies:
  - assimp >=6
  - draco >=1.5
  - embree >=4.4
  - expat >=2.5
  - jansson >=2.14
  - libjpeg-turbo >=2.1
  - libmicrohttpd >=0.9.75
  - libpng >=1.6
  - libwebp-base >=1.3
  - meshoptimizer >=0.25
  - openexr >=3.3
  - openimagedenoise >=2.3
  - openvdb >=10
  - patchelf >=0.18
  - python >=3.11
  - tbb-devel
  - zlib

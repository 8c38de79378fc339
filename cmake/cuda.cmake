# Compiles the GPU's kernels ahead and embeds them in photic_internals. The code that drives them needs no toolkit.

find_program(PHOTIC_NVCC nvcc HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
string(COMPARE NOTEQUAL "${PHOTIC_NVCC}" PHOTIC_NVCC-NOTFOUND has_nvcc)
option(PHOTIC_CUDA "Build the kernels for NVIDIA GPUs" ${has_nvcc})
set(PHOTIC_CUDA_ARCHITECTURES "" CACHE STRING "Such as 86;90, oldest first. Empty: each major one from 75 that nvcc knows")

file(GLOB cuda_sources CONFIGURE_DEPENDS src/device/cuda/kernels/*.cu)
if(NOT PHOTIC_CUDA)
    return()
elseif(NOT has_nvcc)
    message(FATAL_ERROR "PHOTIC_CUDA needs nvcc. Put it on the PATH, or pass -DPHOTIC_CUDA=OFF.")
endif()

# Code for X.0 runs on every X.y.
set(architectures ${PHOTIC_CUDA_ARCHITECTURES})
if(NOT architectures)
    execute_process(COMMAND ${PHOTIC_NVCC} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "_(75|[89]0|[1-9][0-9]0)\n" architectures "${known}")
    list(TRANSFORM architectures REPLACE "[_\n]" "")
endif()

# One PTX serves as the source of them all, and is kept for GPUs that are newer still.
list(GET architectures 0 oldest)
list(TRANSFORM architectures PREPEND sm_)
list(JOIN architectures , codes)
set(nvcc_flags -fatbin -arch=compute_${oldest} -code=${codes},compute_${oldest} -Xfatbin=-compress-all --use_fast_math
               -I${PROJECT_SOURCE_DIR}/src)
if(PHOTIC_WERROR)
    list(APPEND nvcc_flags -Werror=all-warnings)
endif()

foreach(source ${cuda_sources})
    cmake_path(GET source STEM name)
    set(image ${PROJECT_BINARY_DIR}/${name}.fatbin)
    add_custom_command(OUTPUT ${image} COMMAND ${PHOTIC_NVCC} ${nvcc_flags} -MD -MF ${image}.d ${source} -o ${image}
                       DEPENDS ${source} DEPFILE ${image}.d COMMENT "Compiling ${name}.cu for ${codes}" VERBATIM)
    list(APPEND cuda_images ${image})
endforeach()
# A target of their own lets these long jobs start at once.
add_custom_target(cuda_kernels DEPENDS ${cuda_images})
add_dependencies(photic_internals cuda_kernels)
set_source_files_properties(src/device/cuda/images.c PROPERTIES OBJECT_DEPENDS "${cuda_images}"
                            COMPILE_DEFINITIONS IMAGE_FOLDER="${PROJECT_BINARY_DIR}")

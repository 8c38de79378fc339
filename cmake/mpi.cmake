# MPI lies in a module that the program loads under mpirun, so that it starts where there is no MPI.
option(PHOTIC_MPI "Build the module for mpirun, if an MPI is found" ON)
if(PHOTIC_MPI)
    find_package(MPI 3.0 QUIET COMPONENTS C)
endif()
if(PHOTIC_MPI AND MPI_C_FOUND)
    add_library(photic-mpi MODULE apps/mpi/cluster.c)
    target_link_libraries(photic-mpi PRIVATE MPI::MPI_C Threads::Threads)
    add_dependencies(photic photic-mpi)
    list(APPEND photic_companions photic-mpi)
endif()
# A cluster builds the module anew from these, with its own MPI.
install(FILES apps/mpi/cluster.c apps/mpi/cluster.h DESTINATION share/photic/mpi)

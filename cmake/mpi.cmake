# MPI.

# a pool of processes on this machine
kind: processes

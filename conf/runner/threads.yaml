# threads in this process: the fastest for ordinary clips
kind: threads

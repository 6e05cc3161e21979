from flows.launch import launch
from tests.runtime.toy.command import COMMAND, main

if __name__ == "__main__":
    launch(COMMAND, main)

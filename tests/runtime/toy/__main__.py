from flows.launch import main
from tests.runtime.toy.flow import COMMAND

if __name__ == "__main__":
    main(COMMAND)

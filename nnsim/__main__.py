"""`python -m nnsim` is the `nnsim` command."""

from nnsim.cli.main import main

if __name__ == "__main__":
    main()

#!/usr/bin/env python
"""The same as the `ictalens` command."""

from studyapp.cli import main

if __name__ == "__main__":
    main()

"""`python -m boolsieve`, which is the command."""

from ._native import main

main()

"""The recipe of the shipped reader. Run it with `python -m training --data FOLDER`."""

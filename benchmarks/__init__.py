"""Quality and speed on the public data. Run each with `python -m benchmarks.NAME --data FOLDER`."""

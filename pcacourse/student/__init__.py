"""The student's workspace, JupyterLab server and progress."""

"""Studies, access, the change log, jobs and the server."""

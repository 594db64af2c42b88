"""All of a study but its coding: beginning one, its overview, exploring it, its findings and their files.

The server uses `desk`, `shelf`, `uploads`, `draft`, `overview` and `questions`. The other modules' functions
run in background processes (`study.jobs`), take and give plain data, and call what the commands call.
"""

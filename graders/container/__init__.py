"""Run a command in the grader's image, with Docker or Podman."""

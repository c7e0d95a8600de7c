"""An autograder for courses in regression and linear algebra."""

"""The autograder zip, and what runs when Gradescope or stock otter opens it."""

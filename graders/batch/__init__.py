"""Grade a whole class: uploads in, a folder of grades and feedback out."""

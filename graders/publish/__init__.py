"""What people receive: handouts, pages, gradebooks and packages."""

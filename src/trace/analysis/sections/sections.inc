// Every section of `summary`, in the page's order: its label, of at most 8 letters, and its function.

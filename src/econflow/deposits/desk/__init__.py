"""The desk: a local web app over the book, where people decide cases and hand over what to pay."""

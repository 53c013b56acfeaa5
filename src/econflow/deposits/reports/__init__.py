"""Results as files: tables, pages and workbooks."""

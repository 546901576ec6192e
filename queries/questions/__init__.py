"""What commands, reports, pages and tools ask. Filters, repositories' names, trends and ranks apply here."""

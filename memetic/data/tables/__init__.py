"""Tables: their file formats, and how their cells become numbers. Imported only when a table is read."""

"""Making Word files, workbooks, PDFs and charts. Text is passed as data, so none of it becomes markup or a formula."""

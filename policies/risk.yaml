version: 1

large: { files: 5, lines: 200 }

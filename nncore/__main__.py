from nncore.cli import main

main()

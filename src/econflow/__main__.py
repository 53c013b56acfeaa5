from econflow.cli import main

main()

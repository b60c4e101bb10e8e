from frustrating.cli import main

main()

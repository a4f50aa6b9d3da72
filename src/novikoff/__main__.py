from novikoff.cli.app import main

main()

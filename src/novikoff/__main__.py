from novikoff.cli.app import run

run()

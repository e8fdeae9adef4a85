from factorzoo.cli.main import main

main()

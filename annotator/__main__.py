from adjudica.cli.main import main

main()

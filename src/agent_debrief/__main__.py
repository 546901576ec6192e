from agent_debrief.cli import main

main()

# A conversation with live progress.
# last frame: prod-vpc: 0 errors, 1 warning
# last frame: flow logs
Type "y"
Wait+Screen /deployer +2 tools/
Show
Sleep 1.5s
Enter
Wait+Screen /ssh access|port rules|redundancy|budget/
Wait+Screen /budget/
Sleep 4s

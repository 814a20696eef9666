# The review and deploy pipeline, with its live list of steps.
# last frame: Deployed prod-vpc
Type "y"
Wait+Screen /deployer +2 tools/
Ctrl+U
Show
Type "/pipeline review-and-deploy template=prod-vpc" Enter
Wait+Screen /y yes/
Sleep 2s
Type "y"
Wait+Screen /yes, once/
Sleep 1s
Type "y"
Wait+Screen /ctrl\+s submit/
Sleep 1s
Ctrl+S
Wait+Screen /Deployed prod-vpc/
Sleep 3s

version: 1
description: Review a template, plan its fixes, then deploy it
inputs: [template]
steps:
  - id: review
    call: mcp__reviewer__review
    with: {name: "{{ .inputs.template }}"}
    expect: {contains: "0 errors"}
  - id: plan
    prompt: "Propose fixes for {{ .steps.review.text }}"
    tools: ["mcp__catalog__*"]
  - id: agree
    confirm: "Deploy {{ .inputs.template }}?"
  - id: deploy
    call: mcp__deployer__deploy
    with: {name: "{{ .inputs.template }}"}

# The scripted model plays the first scene that has a word of the user's message.
# In a step, {template} is the template that the user named, and {result} is the latest result.
subjects: [prod-vpc, staging-db, edge-cache]
failed: "That call did not go through, so I stopped there.\n\n> {result}"
scenes:
  - words: [fixes]
    steps:
      - {call: mcp__catalog__get_template, with: '{"name": "{template}"}'}
      - say: "Apply the fix beside each finding, then review **{template}** again."
  - words: [review, audit, check]
    steps:
      - think: The template comes from the catalog, and the reviewer has the rules.
        say: I'll read the template, then have it reviewed.
        call: mcp__catalog__get_template
        with: '{"name": "{template}"}'
      - {call: mcp__reviewer__review, with: '{"name": "{template}"}'}
      - say: "{result}\n\nNext, try `deploy it`, `draw it`, `show its history` or `approve the budget`."
  - words: [deploy]
    steps:
      - {say: "Deploying replaces the live stack, so patchbay will ask you first.", call: mcp__deployer__deploy, with: '{"name": "{template}"}'}
      - say: "{result}"
  - words: [budget]
    steps:
      - {say: The budget is approved on a page of the deployer's own., call: mcp__deployer__approve_budget, with: '{"name": "{template}"}'}
      - say: "{result}"
  - words: [history]
    steps:
      - {say: "The catalog has no history tool yet, but it can add one.", call: mcp__catalog__enable_history, with: '{}'}
      - {call: mcp__catalog__template_history, with: '{"name": "{template}"}'}
      - say: "The new tool was there for my next step.\n\n{result}"
  - words: [draw, diagram]
    steps:
      - {call: mcp__catalog__draw_template, with: '{"name": "{template}"}'}
      - say: "Those are the subnets of **{template}**, public ones on top. The picture is stored as an artifact."
  - words: [list, templates]
    steps:
      - {call: mcp__catalog__list_templates, with: '{}'}
      - say: "{result}"
  - steps:
      - say: |-
          I am a script, not a language model, and I know these requests:

          - `review the prod-vpc template` shows progress
          - `deploy it` asks permission, then opens a form
          - `approve the budget` opens a page
          - `show its history` changes the catalogue
          - `draw it` returns a picture
          - `/mcp__reviewer__audit template=staging-db` runs a prompt
          - `$reviewer:checklist review edge-cache` uses a skill
          - `/pipeline review-and-deploy template=prod-vpc` runs a pipeline

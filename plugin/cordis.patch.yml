# Our providers subclass the ones that they replace, so local work stays DSH's own.
- id: file-reference-local
  disabled: true
- id: fs-sandbox
  disabled: true
- id: subprocess
  disabled: true
- id: sandbox
  disabled: true
- id: bash-sandbox
  disabled: true
- id: pwsh-sandbox
  disabled: true
- id: workspace-changes
  disabled: true

# Each takes the config of the row that it replaces, so the user's settings there still apply.
- insert:
    - id: dshremote
      name: dshremote
    - id: dshremote-fs
      name: dshremote/fs
      config: !!js "[...ctx.get('loader').entries()].find(row => row.options.id === 'fs-sandbox')?.options.config"
    - id: dshremote-references
      name: dshremote/references
      disabled: !!js "![...ctx.get('loader').entries()].some(row => row.options.id === 'file-reference-local')"
      config: !!js "[...ctx.get('loader').entries()].find(row => row.options.id === 'file-reference-local')?.options.config"
    - id: dshremote-subprocess
      name: dshremote/subprocess
    - id: dshremote-sandbox
      name: dshremote/sandbox
      config: !!js "[...ctx.get('loader').entries()].find(row => row.options.id === 'sandbox')?.options.config"
    - id: dshremote-bash
      name: dshremote/bash
      disabled: !!js process.platform === 'win32'
      config: !!js "[...ctx.get('loader').entries()].find(row => row.options.id === 'bash-sandbox')?.options.config"
    - id: dshremote-pwsh
      name: dshremote/pwsh
      disabled: !!js process.platform !== 'win32'
      config: !!js "[...ctx.get('loader').entries()].find(row => row.options.id === 'pwsh-sandbox')?.options.config"
    - id: dshremote-changes
      name: dshremote/changes
      config: !!js "[...ctx.get('loader').entries()].find(row => row.options.id === 'workspace-changes')?.options.config"

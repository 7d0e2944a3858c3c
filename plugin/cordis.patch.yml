# Our providers subclass the ones that they replace, so local work stays DSH's own.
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

- insert:
    - id: dshremote
      name: dshremote
    - id: dshremote-fs
      name: dshremote/fs
    - id: dshremote-subprocess
      name: dshremote/subprocess
    - id: dshremote-sandbox
      name: dshremote/sandbox
    - id: dshremote-bash
      name: dshremote/bash
      disabled: !!js process.platform === 'win32'
      config:
        # As on the stock row; the provider's own default is twice that.
        timeoutMs: 60000
    - id: dshremote-pwsh
      name: dshremote/pwsh
      disabled: !!js process.platform !== 'win32'

# Signs and notarises when the secrets in docs/app.md are set.
name: Mac
on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
jobs:
  app:
    runs-on: macos-15
    timeout-minutes: 60
    env:
      IDENTITY: ${{ secrets.MAC_IDENTITY }}
      APPLE_ID: ${{ secrets.APPLE_ID }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install uv
      - run: scripts/test --quick

      - name: Take the certificate into a keychain
        if: env.IDENTITY != ''
        env:
          CERTIFICATE: ${{ secrets.MAC_CERTIFICATE }}
          PASSWORD: ${{ secrets.MAC_CERTIFICATE_PASSWORD }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db
          echo "$CERTIFICATE" | base64 --decode >"$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings -lut 3600 "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security import "$RUNNER_TEMP/certificate.p12" -P "$PASSWORD" -k "$keychain" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain"
          security list-keychains -d user -s "$keychain"
          rm "$RUNNER_TEMP/certificate.p12"

      - run: scripts/package --out dist --identity "$IDENTITY"

      - name: Notarise
        if: env.IDENTITY != '' && env.APPLE_ID != ''
        env:
          TEAM: ${{ secrets.APPLE_TEAM_ID }}
          PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          xcrun notarytool submit dist/*.dmg --apple-id "$APPLE_ID" --team-id "$TEAM" --password "$PASSWORD" --wait
          xcrun stapler staple dist/*.dmg

      - name: Launch the app, and ask it the time
        run: |
          hdiutil attach dist/*.dmg -mountpoint "$RUNNER_TEMP/image"
          ditto "$RUNNER_TEMP/image/JARVIS.app" /Applications/JARVIS.app
          open /Applications/JARVIS.app
          support="$HOME/Library/Application Support/JARVIS"
          for _ in $(seq 180); do grep -qs http ~/.jarvis/daemon.lock && break; sleep 5; done
          cat "$support/progress.html"
          grep -q http ~/.jarvis/daemon.lock
          "$support/environment/bin/jarvis" ask "what time is it"
          pgrep -f "studio tray"
          codesign --verify --strict /Applications/JARVIS.app

      - uses: actions/upload-artifact@v4
        with:
          name: JARVIS
          path: dist/*.dmg

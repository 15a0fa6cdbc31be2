# Copy to .github/workflows/ in the repository that holds collect.toml. In its settings, set the source of GitHub Pages to
# "GitHub Actions", and the variable SITEGEN_REPOSITORY to sitegen's git URL, with @TAG to keep to one version.
name: weekly

on:
  schedule:
    - cron: "17 4,16 * * 6,0,1,2" # from the announcement on Saturday at 03:00 UTC, which can be late
    - cron: "17 6 * * 3" # after the release on Wednesday at 00:00 UTC
  workflow_dispatch:
    inputs:
      prerelease:
        description: Predict the announced sequences, and release nothing
        type: boolean

concurrency: weekly

permissions:
  contents: write

env:
  PRERELEASE: ${{ inputs.prerelease || github.event.schedule == '17 4,16 * * 6,0,1,2' }}

jobs:
  release:
    runs-on: ubuntu-latest
    outputs:
      prerelease: ${{ env.PRERELEASE }}
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.ref }} # with what an earlier run committed while this one waited
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install sitegen and the predictors
        env:
          SITEGEN: ${{ vars.SITEGEN_REPOSITORY }}
        run: |
          pip install "eva-sitegen[collect] @ git+${SITEGEN:?Set the repository variable SITEGEN_REPOSITORY}"
          sudo apt-get update && sudo apt-get install -y reprof
      - uses: actions/cache/restore@v5
        with:
          path: |
            .sitegen-cache/structures
            .sitegen-cache/predictions
            .sitegen-cache/alignments
            ~/.cache/sitegen
          key: collect-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: collect-
      - name: Predict the announced sequences
        if: env.PRERELEASE == 'true'
        timeout-minutes: 300 # leaves time to keep the answers, from which the next run resumes
        run: sitegen collect collect.toml --prerelease
      - name: Collect and freeze
        if: env.PRERELEASE != 'true'
        timeout-minutes: 300
        run: |
          snapshot=$(sitegen collect collect.toml)
          sitegen freeze "$snapshot"
      - name: Keep the answers and the snapshot
        if: always()
        run: |
          for path in snapshots/*/ .sitegen-cache/settings; do
            if [ -d "$path" ]; then git add --force "$path"; fi
          done
          git diff --cached --quiet || git -c user.name=sitegen -c user.email=sitegen@example.invalid commit -m "Add this week's data"
          git push
      - name: Build and publish
        if: env.PRERELEASE != 'true'
        env:
          TARGET: git+https://x-access-token:${{ github.token }}@github.com/${{ github.repository }}.git#gh-pages
        run: |
          # The branch gh-pages keeps the site between runs. Its releases are not built again, so a later sitegen that
          # scores them otherwise stops nothing.
          if git fetch --depth=1 origin gh-pages; then mkdir site && git archive FETCH_HEAD | tar -x -C site; fi
          sitegen build snapshots -o site
          # GitHub Pages serves at most 1 GB. The week's data are committed already, so stopping here loses nothing.
          megabytes=$(du -sm --apparent-size --count-links --exclude=.sitegen site | cut -f1)
          way_on="Copy the branch gh-pages to S3 or an SSH host with sitegen publish, and publish there from now on."
          if [ "$megabytes" -ge "${PAGES_LIMIT:-950}" ]; then
            echo "::error::The site has $megabytes MB, and GitHub Pages allows 1 GB. $way_on" && exit 1
          elif [ "$megabytes" -ge 750 ]; then
            echo "::warning::The site has $megabytes MB, and GitHub Pages allows 1 GB. $way_on"
          fi
          sitegen publish site "$TARGET"
          git fetch --depth=1 origin gh-pages
          mkdir -p _site && git archive FETCH_HEAD | tar -x -C _site
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: |
            .sitegen-cache/structures
            .sitegen-cache/predictions
            .sitegen-cache/alignments
            ~/.cache/sitegen
          key: collect-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-pages-artifact@v5
        if: env.PRERELEASE != 'true'

  # A push with the workflow's own token need not start a Pages build.
  deploy:
    needs: release
    if: needs.release.outputs.prerelease != 'true'
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

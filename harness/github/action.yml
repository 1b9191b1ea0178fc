name: Set up heaprig
description: Builds this commit of heaprig as a Debian package, keeps that in the cache, and installs it

runs:
  using: composite
  steps:
    - name: Name the package
      id: package
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/set-up.sh" name

    - uses: actions/cache/restore@v6
      id: cache
      with:
        path: ${{ runner.temp }}/heaprig-package
        key: ${{ steps.package.outputs.key }}

    - name: Install the package
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/set-up.sh" install

    # Now, since a cache that is saved at the job's end is lost whenever the gate fails.
    - uses: actions/cache/save@v6
      if: steps.cache.outputs.cache-hit != 'true'
      with:
        path: ${{ runner.temp }}/heaprig-package
        key: ${{ steps.package.outputs.key }}

#!/usr/bin/env bash
# `gh api`, for the comments on pull request 7 of team/app. They are the JSON array in $COMMENTS.
set -euo pipefail
method=GET pages=1 body=''
[[ $1 == api && $GH_TOKEN ]]
while shift && (($#)); do
  case $1 in
    --silent) ;;
    --paginate) pages=100 ;;
    --method) shift && method=$1 ;;
    --field) shift && body=${1#body=@} ;;
    *) path=${1#repos/team/app/issues/} ;;
  esac
done

edit() {
  jq --rawfile body "$body" --arg id "${path##*/}" \
    "if \$body | length > 65536 then error(\"the body is too long\") else $1 end" "$COMMENTS" >"$COMMENTS.new"
  mv "$COMMENTS.new" "$COMMENTS"
}

# shellcheck disable=SC2016 # the variables are jq's
case "$method $path" in
  "GET 7/comments") jq -c "limit($pages; .[range(0; [length, 1] | max; 2):][:2])" "$COMMENTS" ;;
  "POST 7/comments") edit '. + [{id: (length + 1), user: {login: "github-actions[bot]"}, $body}]' ;;
  "PATCH comments/"[0-9]*) edit '.[($id | tonumber) - 1].body = $body' ;;
  *) echo "gh: Not Found: $method $path" >&2 && exit 1 ;;
esac

#!/bin/sh
# Prints how long Perl and SQLite take under the allocation meter and under heaptrack, over their
# plain time. All take turns. Usage: meter_benchmark.sh [BUILD_FOLDER [TURNS]]
set -eu
heaprig=$(realpath "${1:-build}")/bin/heaprig
turns=${2:-9}
for tool in perl sqlite3 heaptrack; do
  command -v $tool >/dev/null || { echo "this needs $tool: sudo apt-get install $tool" >&2; exit 3; }
done
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

cat >words.pl <<'END'
my %seen;
for my $line (1 .. 150000) {
  my $text = join ' ', map { 'word' . $line * $_ % 50021 } 1 .. 8;
  push @{$seen{$_}}, $line for split ' ', $text;
}
print scalar(sort keys %seen), "\n";
END
cat >table.sql <<'END'
create table t(a, b);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 400000)
insert into t select i, printf('%x-%d', i * 7919 % 100003, i) from n;
create index by_b on t(b);
select count(*), max(length(c)) from (select group_concat(b) as c from t group by a % 1000);
END
cat >metered.yaml <<'END'
programs:
  - {name: perl, command: [perl, words.pl]}
  - {name: sqlite3, command: [sqlite3, ":memory:", .read table.sql]}
samples: 2
END
cat >peer.yaml <<'END'
programs:
  - {name: perl, command: [heaptrack, -o, trace, perl, words.pl]}
  - {name: sqlite3, command: [heaptrack, -o, trace, sqlite3, ":memory:", .read table.sql]}
samples: 1
meters: {allocations: false}
END

for turn in $(seq "$turns"); do
  for experiment in metered peer; do
    "$heaprig" run $experiment.yaml --out . --no-report --label "$experiment-$turn" >log 2>&1 ||
      { cat log >&2; exit 3; }
  done
done

sqlite3 -header -column results.db <<'END'
create temp view medians as
  select benchmark, label, cell, metrics.name as metric, median from figures
  join metrics on metrics.id = metric join cells on cells.id = cell join runs on runs.id = run;
create temp view ratios as
  select benchmark, iif(profile is null, 'meter', 'meter with call sites') as tool,
         json_extract(effective, '$.process_ns') / median as ratio
  from medians join samples using (cell)
  where metric = 'time' and json_extract(effective, '$.meter') = 'allocations'
  union all
  select benchmark, 'heaptrack', peer.median / plain.median
  from medians as plain join medians as peer using (benchmark, metric)
  where metric = 'time' and plain.label like 'metered%'
    and peer.label = replace(plain.label, 'metered', 'peer');
select benchmark, tool, printf('%.2f', avg(iif(abs(2 * place - turns - 1) < 2, ratio, null))) as median,
       printf('%.2f to %.2f', min(ratio), max(ratio)) as range,
       (select printf('%,d', max(median)) from medians
        where metric = 'allocations' and benchmark = ranked.benchmark) as allocations
from (select *, row_number() over (partition by benchmark, tool order by ratio) as place,
             count(*) over (partition by benchmark, tool) as turns from ratios) as ranked
group by benchmark, tool;
END

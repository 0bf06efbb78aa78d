# The plots of docs/performance.md, drawn from what `depthwall bench --output` wrote.
# shellcheck shell=bash

: "${root:?}"

# One benchmark's rows on one backend, as columns. The rest of the arguments are JSON files.
columns() {
  local backend=$1 name=$2 fields=$3 rows
  shift 3
  rows=$(jq -r "select(.backend == \"$backend\") | .results[] | select(.name == \"$name\") | [$fields] | @tsv" "$@")
  if [[ -z $rows ]]; then
    echo "dev: no file holds $name on the $backend; run: depthwall bench $name --backend $backend --output F.json" >&2
    return 1
  fi
  echo "$rows"
}

plot() {
  if [[ -n $(jq '.results[] | select(.name == "wall-trace")' "$@" </dev/null) ]]; then
    plot_frame_rate "$@"
  else
    plot_engine "$@"
  fi
}

plot_frame_rate() {
  local seconds
  seconds=$(columns gpu wall-trace '.trace.frames_each_second[]' "$@" | tr '\t' '\n')
  gnuplot <<PLOT
\$seconds << END
$seconds
END
set terminal pngcairo size 1200,260 font "sans,11"
set output "$root/docs/frame-rate.png"
set grid linetype 1 linecolor "#dddddd"
set border 3
set tics nomirror
set xlabel "Seconds"
set ylabel "Frames in the second"
set ytics 20
plot [0:*] [*<420:500] \$seconds using (\$0 + 1):1 with linespoints linecolor "#0072b2" linewidth 2 pointtype 7 notitle
PLOT
}

plot_engine() {
  local latency='.offered_m_per_s, .p50_us, ."p99.9_us"' batches gpu cpu
  batches=$(columns gpu batch-sweep '.batch, .m_msg_per_s' "$@" </dev/null)
  gpu=$(columns gpu load-sweep "$latency" "$@")
  cpu=$(columns cpu load-sweep "$latency" "$@")
  gnuplot <<PLOT
\$batches << END
$batches
END
\$gpu << END
$gpu
END
\$cpu << END
$cpu
END
set terminal pngcairo size 1200,440 font "sans,11"
set output "$root/docs/performance.png"
set multiplot layout 1,2
set grid linetype 1 linecolor "#dddddd"
set border 3
set tics nomirror
set style data linespoints
set style line 1 linecolor "#0072b2" linewidth 2 pointtype 7
set style line 2 linecolor "#d55e00" linewidth 2 pointtype 5
set logscale x 2

set title "Throughput on the GPU, profile 2019"
set xlabel "Most messages in a batch"
set ylabel "M messages/s"
set xtics ("64 Ki" 2**16, "128 Ki" 2**17, "256 Ki" 2**18, "512 Ki" 2**19, "1 Mi" 2**20, "2 Mi" 2**21)
plot [2**15.7:2**21.3] [0:*] \$batches linestyle 1 notitle

set title "Packet to delta, steady load"
set xlabel "M packets/s offered"
unset ylabel
set xtics (1, 2, 5, 10, 20, 50)
set logscale y 10
set ytics ("1 us" 1, "10 us" 10, "100 us" 100, "1 ms" 1e3, "10 ms" 1e4, "100 ms" 1e5)
set key bottom right
plot [0.85:58] [0.3:2e5] \$gpu using 1:2 linestyle 1 title "GPU, p50", \
  \$gpu using 1:3 linestyle 1 dashtype 2 pointtype 6 title "GPU, p99.9", \
  \$cpu using 1:2 linestyle 2 title "One core, p50", \
  \$cpu using 1:3 linestyle 2 dashtype 2 pointtype 4 title "One core, p99.9"
PLOT
}

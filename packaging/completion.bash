# shellcheck shell=bash
# Bash completion for warpsim and warpscope. It asks the programs, so it is never out of date.

_warp_metrics() {
    local word
    for word in "${COMP_WORDS[@]:2}"; do
        if [[ -e $word ]]; then
            "$1" info "$word" --metrics --skip-cflog |
                awk '$1 == "Metric" { listed = 1; next } listed && /^  / { print $1 }'
            return
        fi
    done
}

# The words that can follow the given one. Where there are none, bash completes file names.
_warp_words() {
    local program=$1 previous=$2 current=$3
    if ((COMP_CWORD == 1)); then
        "$program" --help | awk '/^Commands:/ { listed = 1; next } !NF { listed = 0 } listed { print $1 }'
        echo --help --version
        return
    fi
    case ${program##*/}:$previous in
    warpsim:--gpu | warpsim:gpus) "$program" gpus | awk 'NR > 1 { print $1 }' ;;
    warpsim:--set) "$program" gpus h100 | awk '$2 == "=" { print $1 "=" }' ;;
    warpsim:--vector-path) echo plain avx2 avx512 ;;
    warpsim:--ideal) echo uncoalesced bank_conflicts atomics local_memory latency pipeline bandwidth occupancy launch_overhead ;;
    warpscope:--metric) _warp_metrics "$program" ;;
    warpscope:--format) echo csv json perfetto ;;
    warpscope:--form) echo sample rate total written ;;
    warpscope:--kind) echo auto line heatmap stacked scatter ;;
    warpscope:--compare) echo overlay side-by-side difference ;;
    warpscope:--align) echo busy cycles kernel instructions ;;
    warpscope:--by) echo source user caller ptx ;;
    esac
    if [[ $current == -* ]]; then
        "$program" "${COMP_WORDS[1]}" --help | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p'
    fi
}

_warp_complete() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    # Bash splits --gpu=h100 into three words.
    if [[ $current == = && $previous == --* ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    # Names come from runs, which may be a stranger's, so they are matched and never expanded.
    local word
    COMPREPLY=()
    while read -r word; do
        if [[ $word == "$current"* && $word =~ ^[[:alnum:]_.=-]+$ ]]; then
            COMPREPLY+=("$word")
        fi
    done < <(_warp_words "${COMP_WORDS[0]}" "$previous" "$current" 2>/dev/null | tr ' ' '\n')
    if [[ ${COMPREPLY[0]-} == *= ]]; then
        compopt -o nospace 2>/dev/null
    fi
}

complete -o default -F _warp_complete warpsim warpscope

# shellcheck shell=bash
# Completion for turnhostd and turnhostctl. Commands and options are read from --help.

_turnhost_words() {
    local program=${COMP_WORDS[0]} given=() place=() word i
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        case $word in
        -c | --config | --state-dir) place+=("$word" "${COMP_WORDS[++i]}") ;;
        --as | --to | --players | --invite | --links | --code | --rounds | --starts-at | --season | --title | --choose | --setup | --bot | --move-time | --winner | --server | --user | --fingerprint | --status | --log-level) ((i++)) ;;
        -*) ;;
        *) given+=("$word") ;;
        esac
    done
    if [[ $1 == -* || $program == *turnhostd ]]; then
        "$program" --help | grep -oE -- '--[a-z-]+'
    elif ((${#given[@]} == 0)); then
        "$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\).*/\1/p'
    elif [[ ${given[*]} == account || ${given[*]} == address || ${given[*]} == tournament ]]; then
        "$program" --help | sed -n "s/^  ${given[0]} \([a-z]*\).*/\1/p"
    elif [[ ${given[*]:0:2} == "tournament create" ]]; then
        ((${#given[@]} == 3)) && printf '%s\n' round_robin swiss knockout
    elif "$program" --help | grep -qF -- "  ${given[*]} ID"; then
        "$program" "${place[@]}" tournament list 2>/dev/null | awk 'NR > 1 { print $1 }'
    elif "$program" --help | grep -qF -- "  ${given[*]} GAME"; then
        "$program" "${place[@]}" games 2>/dev/null | awk 'NR > 1 { print $1 }'
    fi
}

_turnhost() {
    local current=${COMP_WORDS[COMP_CWORD]} words
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    -c | --config | --state-dir | --script) return ;;
    --log-level) words="debug info warning error" ;;
    --status) words="waiting running over halted" ;;
    *) words=$(_turnhost_words "$current" | sort -u) ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _turnhost turnhostd turnhostctl

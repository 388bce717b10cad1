# press_tab.zsh bash|zsh COMPLETION_FILE LINE...
# Types each line, Tab and Enter into an interactive shell, and prints the words that wirelag would
# have got, joined by '|'.
zmodload zsh/zpty
shell=$1
export COMPLETION_FILE=$2 TERM=xterm INPUTRC=/dev/null HISTFILE=/dev/null
shift 2

# Fails if the shell says nothing for a minute, so that a broken script cannot hang the test.
read_answer() {
    local text= piece idle=0
    while [[ $text != *'<<'*'>>'*'ready% '* ]]; do
        if zpty -rt child piece; then
            text+=$piece idle=0
        else
            ((++idle < 1200)) || { print -ru2 "no answer from $shell after: $text"; exit 1 }
            sleep 0.05
        fi
    done
    answer=${${text##*'<<'}%%'>>'*}
}

if [[ $shell == bash ]]; then
    zpty -b child bash --norc --noprofile -i
    load='source "$COMPLETION_FILE"'
else
    zpty -b child zsh -f -i
    load='fpath=("${COMPLETION_FILE:h}" $fpath); autoload -U compinit; compinit -u -D'
fi
zpty -w child "PS1='ready'\$'\\x25 '; [ -z \"\$ZSH_VERSION\" ] || PS1='ready%''% '; $load"
zpty -w child 'wirelag() { local IFS="|"; printf "<""<%s>"">\n" "$*"; }; wirelag'
read_answer
for line; do
    zpty -w child "$line"$'\t'
    read_answer
    print -r -- $answer
done
zpty -d child

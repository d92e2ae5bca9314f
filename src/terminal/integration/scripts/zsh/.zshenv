# zsh finds this file through ZDOTDIR. It hands ZDOTDIR back, so that zsh reads the person's other files itself.
builtin source "$ZDOTDIR/../integration.zsh"
if [[ -n ${TANDEM_ZDOTDIR+set} ]]; then
  ZDOTDIR=$TANDEM_ZDOTDIR
  builtin unset TANDEM_ZDOTDIR
else
  builtin unset ZDOTDIR
fi
[[ ! -r ${ZDOTDIR-$HOME}/.zshenv ]] || builtin source "${ZDOTDIR-$HOME}/.zshenv"

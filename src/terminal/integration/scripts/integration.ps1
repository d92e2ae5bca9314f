# Tandem's marks and load key for PowerShell, read after the person's profile.
# docs/shell-integration.md explains the exchange with the host.
# Windows PowerShell 5.1 reads this too, with PSReadLine 2.0: keep to their syntax, and to ASCII.

# A module keeps the secret out of the person's variables, and their preferences out of this code.
$null = Microsoft.PowerShell.Core\New-Module -Name TandemIntegration -Verbose:$false -ScriptBlock {
    Set-StrictMode -Off
    $ErrorActionPreference = 'Continue'
    $WhatIfPreference = $false
    $ConfirmPreference = 'None'
    $VerbosePreference = $DebugPreference = 'SilentlyContinue'

    $mailbox = $env:TANDEM_MAILBOX
    $commandVariables = $env:TANDEM_COMMAND_VARIABLES -split ' '
    $env:TANDEM_MAILBOX = $env:TANDEM_ROLE = $env:TANDEM_HIDDEN = $null
    $env:TANDEM_COMMAND_VARIABLES = $env:TANDEM_SCRIPT = $null
    $opening = "$([char]27)]7770;$(Microsoft.PowerShell.Management\Get-Content -LiteralPath "$mailbox/secret");"

    # Constrained language may not call the line editor, nor the console.
    if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') {
        Microsoft.PowerShell.Utility\Write-Host -NoNewline "${opening}hello`a${opening}unsupported`a"
        return
    }

    $PSDefaultParameterValues = @{}
    # A function of the person's own by one of these names stays.
    $readers = @('Read-Host', 'Get-Credential').Where({ -not (Microsoft.PowerShell.Management\Test-Path "function:$_") })
    $LOAD_KEYS = 'F20', 'Ctrl+Alt+Shift+F12'
    $GATE_SECONDS = 60
    $MARK_TEXT_CHARS = 1000
    $SYNTAX_ERROR = 2
    $INTERRUPTED = 130
    $STATUS_CONTROL_C_EXIT = 0xC000013A
    $isFirstPrompt = $true
    $isEditing = $false
    # The line that is running, and what tells its traces from those of earlier ones.
    $running = $null
    # Its status. Ctrl+C can stop the hook that reports it, and the other hook then does so again.
    $status = $null
    $isReported = $true
    # During an agent's command: the person's own values of the variables that are set for it.
    $savedVariables = $savedProgress = $null

    # Straight to the console, since the host's writer would copy the secret into a transcript.
    function Send-Mark([string] $Kind, [string] $Text) {
        if ($Text) {
            $Kind += ';%' + [BitConverter]::ToString([Text.Encoding]::UTF8.GetBytes($Text)).Replace('-', '%')
        }
        [Console]::Out.Write("$opening$Kind`a")
    }

    function Limit-Text([string] $Text) {
        $Text.Substring(0, [Math]::Min($Text.Length, $MARK_TEXT_CHARS))
    }

    # In the registry, say, a command acts on that and not on the last folder.
    function Get-Place {
        $location = $ExecutionContext.SessionState.Path.CurrentLocation
        if ($location.Provider.Name -eq 'FileSystem') { $location.ProviderPath } else { $location.Path }
    }

    # The host keeps these files open for writing, and Windows refuses a handle that does not allow that.
    function Open-Mailbox([string] $Name, [IO.FileMode] $Mode, [IO.FileAccess] $Access) {
        [IO.File]::Open("$mailbox/$Name", $Mode, $Access, [IO.FileShare] 'ReadWrite, Delete')
    }

    function Read-Mailbox([string] $Name) {
        if (-not [IO.File]::Exists("$mailbox/$Name")) { return }
        $reader = [IO.StreamReader]::new((Open-Mailbox $Name Open Read), [Text.Encoding]::UTF8)
        try { $reader.ReadToEnd() } finally { $reader.Dispose() }
    }

    # The gate is emptied before each question, so that only an answer to that one counts.
    function Clear-Gate {
        try { (Open-Mailbox gate Truncate Write).Dispose(); $true } catch { $false }
    }

    function Wait-Gate {
        $clock = [Diagnostics.Stopwatch]::StartNew()
        while ($clock.Elapsed.TotalSeconds -lt $GATE_SECONDS) {
            $answer = Read-Mailbox gate
            if ($null -eq $answer -or $answer.EndsWith("`n")) { return "$answer".Trim() }
            [Threading.Thread]::Sleep(2)
        }
    }

    function Enter-AgentCommand {
        $script:savedVariables = @{}
        # A progress bar is rubbed out with rows of spaces, which would be taken for output.
        $script:savedProgress = $global:ProgressPreference
        $global:ProgressPreference = 'SilentlyContinue'
        foreach ($pair in $commandVariables) {
            $name, $value = $pair -split '=', 2
            $savedVariables[$name] = [Environment]::GetEnvironmentVariable($name)
            [Environment]::SetEnvironmentVariable($name, $value)
        }
    }

    function Exit-AgentCommand {
        if ($global:ProgressPreference -eq 'SilentlyContinue') { $global:ProgressPreference = $savedProgress }
        foreach ($pair in $commandVariables) {
            $name, $value = $pair -split '=', 2
            # A value that the command itself changed stays.
            if ([Environment]::GetEnvironmentVariable($name) -cne $value) { continue }
            $saved = $savedVariables[$name]
            if ($null -eq $saved) { $saved = [NullString]::Value }
            [Environment]::SetEnvironmentVariable($name, $saved)
        }
        $script:savedVariables = $null
    }

    function Receive-Command {
        $line = $cursor = $null
        [Microsoft.PowerShell.PSConsoleReadLine]::GetBufferState([ref] $line, [ref] $cursor)
        if ($line -or -not (Test-OwnPrompt)) { return Send-Mark busy }
        if (-not (Clear-Gate)) { return Send-Mark stuck }
        Send-Mark ask (Get-Place)
        $answer = Wait-Gate
        if ($answer -cnotin 'go', 'put') { return }
        $text, $rest = (Read-Mailbox command) -split "`0", 2
        if ($answer -ceq 'put') {
            # The line is filled for the person to run.
            if ($null -ne $rest) { [Microsoft.PowerShell.PSConsoleReadLine]::Insert($text) }
            return
        }
        if ($null -eq $rest) { return Send-Mark rejected 'The command did not reach the shell, and none of it ran.' }
        # The line editor would keep an incomplete command, and wait for more of it.
        $faults = (Read-Syntax $text).Faults
        if ($faults) { return Send-Mark rejected (Limit-Text ($faults -join "`n")) }
        Enter-AgentCommand
        [Microsoft.PowerShell.PSConsoleReadLine]::Insert($text)
        [Microsoft.PowerShell.PSConsoleReadLine]::AcceptLine()
    }

    # At every prompt, since choosing an edit mode drops all bindings.
    function Register-Keys {
        $mode = (PSReadLine\Get-PSReadLineOption).EditMode
        $load = @{ Chord = $LOAD_KEYS; BriefDescription = 'Tandem'; ScriptBlock = { Receive-Command } }
        PSReadLine\Set-PSReadLineKeyHandler @load
        if ($mode -eq 'Vi') { PSReadLine\Set-PSReadLineKeyHandler @load -ViMode Command }
        if ($mode -ne 'Emacs') { Send-Mark modal }
        # The window tells the person that this key clears their line. Windows mode leaves it unused.
        if ($mode -eq 'Windows' -and (PSReadLine\Get-PSReadLineKeyHandler -Bound).Key -cnotcontains 'Ctrl+u') {
            PSReadLine\Set-PSReadLineKeyHandler -Chord 'Ctrl+u' -Function BackwardDeleteLine
        }
    }

    function Test-LineEditor {
        $function:PSConsoleHostReadLine -and (Microsoft.PowerShell.Core\Get-Module PSReadLine)
    }

    # The prompt of the debugger or of a remote session is part of the command that led there.
    function Test-OwnPrompt {
        $global:NestedPromptLevel -eq 0 -and -not $Host.IsRunspacePushed
    }

    # The line editor calls the prompt too, to redraw it, and so may a command.
    function Test-BetweenCommands($Call) {
        if ($isEditing -or -not (Test-OwnPrompt)) { return $false }
        if (-not $running -or $Call.HistoryId -ne $running.HistoryId) { return $true }
        # A line that does not parse may get no place in the history. The host's own call is the bare name.
        $Call.Line -ceq $Call.InvocationName -and $running.Line.Trim() -ne $Call.InvocationName
    }

    function Read-Syntax([string] $Line) {
        $tokens = $faults = $null
        $tree = [Management.Automation.Language.Parser]::ParseInput($Line, [ref] $tokens, [ref] $faults)
        @{ Line = $Line; Tree = $tree; Faults = $faults }
    }

    function Get-Traces {
        @{ ExitCode = $global:LASTEXITCODE; Error = $(if ($global:Error.Count) { $global:Error[0] }) }
    }

    function Test-InLastPipeline($Invocation) {
        if (-not $Invocation -or $Invocation.ScriptName) { return $false }
        if (-not $running.Line.Contains("$($Invocation.Line)".Trim())) { return $false }
        $last = $null
        foreach ($pipeline in $running.Tree.FindAll({ $args[0] -is [Management.Automation.Language.PipelineAst] }, $false)) {
            if ($pipeline.Extent.EndOffset -gt $last.EndOffset) { $last = $pipeline.Extent }
        }
        $linesBelow = $Invocation.ScriptLineNumber - $last.StartLineNumber
        $linesBelow -gt 0 -or ($linesBelow -eq 0 -and $Invocation.OffsetInLine -ge $last.StartColumnNumber)
    }

    # PowerShell has no exit code for a line: $? only says whether it failed, and $LASTEXITCODE may be an earlier line's.
    function Get-Status([bool] $Succeeded) {
        if ($running.Faults) { return $SYNTAX_ERROR }
        $now = Get-Traces
        $entry = Microsoft.PowerShell.Core\Get-History -Count 1
        $ending = if ("$($entry.CommandLine)".Trim() -ceq $running.Line.Trim()) { $entry.ExecutionStatus }
        if ($ending -eq 'Stopped') { return $INTERRUPTED }
        if ($Succeeded) { return 0 }
        # Each program's end stores a new object, even if the number is the same.
        if ([object]::ReferenceEquals($now.ExitCode, $running.ExitCode) -or $now.ExitCode -isnot [int]) { return 1 }
        # A program can end before PowerShell has acted on the same Ctrl+C.
        if ($now.ExitCode -eq $STATUS_CONTROL_C_EXIT) { return $INTERRUPTED }
        $fault = if (-not [object]::ReferenceEquals($now.Error, $running.Error)) { $now.Error }
        if ($fault -is [Management.Automation.IContainsErrorRecord]) { $fault = $fault.ErrorRecord }
        # The first is a program's failure made into an error. With the second, 5.1 fails any that writes to a redirected stderr.
        if ($fault.FullyQualifiedErrorId -like 'ProgramExitedWithNonZeroCode*') { return $now.ExitCode }
        if ($ending -eq 'Failed') { return 1 }
        if ($fault.FullyQualifiedErrorId -like 'NativeCommandError*') { return $now.ExitCode }
        if ($now.ExitCode -eq 0 -or (Test-InLastPipeline $fault.InvocationInfo)) { return 1 }
        $now.ExitCode
    }

    function Complete-Command([bool] $Succeeded) {
        $isRetry = -not $isReported
        if ($running -or -not $isRetry) { $script:status = if ($running) { Get-Status $Succeeded } }
        $script:isReported = $false
        $script:running = $null
        $isFollowed = $isRetry -or $savedVariables -or (Read-Mailbox sent)
        if ($savedVariables) { Exit-AgentCommand }
        if ($isFollowed) {
            $hasGate = Clear-Gate
            Send-Mark "end;$status" (Get-Place)
            # The console reads ahead, so the host cannot take back all that the agent sent and nobody read.
            if ($isRetry -or -not $hasGate -or (Wait-Gate) -cne 'no') {
                while ([Console]::KeyAvailable) { $null = [Console]::ReadKey($true) }
            }
        }
        if ($isFirstPrompt) {
            $script:isFirstPrompt = $false
            Microsoft.PowerShell.Core\Clear-History -CommandLine '*$env:TANDEM_SCRIPT*'
        }
        Add-Hooks
        Send-Mark "prompt;$status" (Get-Place)
        if (-not (Test-LineEditor)) { Send-Mark unsupported }
        $script:isReported = $true
    }

    function Invoke-TandemPrompt {
        $succeeded = $?
        if (Test-BetweenCommands $MyInvocation) { Complete-Command $succeeded }
        $theirs = $function:prompt
        if (-not $theirs) { return }
        # The only way to set $? for their function, and it leaves $Error alone.
        if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error failed -ErrorAction Ignore }
        & $theirs @args
    }

    function Read-TandemLine {
        $succeeded = $?
        $theirs = $function:PSConsoleHostReadLine
        $isMarked = (Test-BetweenCommands $MyInvocation) -and (Test-LineEditor)
        if ($isMarked) {
            # The command removed the other hook, or that was stopped.
            if ($running -or -not $isReported) { Complete-Command $succeeded }
            Register-Keys
            Send-Mark 'ready;0'
        }
        $script:isEditing = $true
        try {
            if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error failed -ErrorAction Ignore }
            $line = & $theirs
        } finally {
            $script:isEditing = $false
        }
        if ($isMarked -and "$line".Trim()) {
            $script:running = (Get-Traces) + (Read-Syntax $line) + @{ HistoryId = $MyInvocation.HistoryId }
            Send-Mark start (Limit-Text $line)
        }
        $line
    }

    # An alias comes before a function of the same name, so the hook stays in front of whatever defines that function later.
    function Add-Hook([string] $Name, [string] $Hook) {
        if (Microsoft.PowerShell.Management\Test-Path "alias:$Name") { return }
        $alias = Microsoft.PowerShell.Utility\Set-Alias $Name $Hook -Scope Global -Force -PassThru
        # Themes ask Get-Command for the function that they are about to wrap, and now get the alias.
        foreach ($property in 'ScriptBlock', 'Definition') {
            $getter = [scriptblock]::Create("`$ExecutionContext.InvokeCommand.GetCommand('$Name', 'Function').$property")
            $alias.PSObject.Members.Add([Management.Automation.PSScriptProperty]::new($property, $getter))
        }
    }

    function Add-Hooks {
        Add-Hook prompt Invoke-TandemPrompt
        Add-Hook PSConsoleHostReadLine Read-TandemLine
    }

    # PowerShell echoes keys by itself, so the terminal's mode is the same for a password as for any other answer.
    function Read-Host {
        # .ForwardHelpTargetName Microsoft.PowerShell.Utility\Read-Host
        # .ForwardHelpCategory Cmdlet
        [CmdletBinding()]
        param([Parameter(Position = 0, ValueFromRemainingArguments = $true)] $Prompt, [switch] $AsSecureString, [switch] $MaskInput)
        $isSecret = $AsSecureString -or $MaskInput
        if ($isSecret) { Send-Mark hidden }
        try { Microsoft.PowerShell.Utility\Read-Host @PSBoundParameters } catch { $PSCmdlet.ThrowTerminatingError($_) } finally {
            if ($isSecret) { Send-Mark shown }
        }
    }

    # Its parameters have no types here, since the real one asks for the password while it binds them.
    function Get-Credential {
        # .ForwardHelpTargetName Microsoft.PowerShell.Security\Get-Credential
        # .ForwardHelpCategory Cmdlet
        [CmdletBinding(PositionalBinding = $false)]
        param($Credential, $Message, $UserName, $Title, [Parameter(ValueFromRemainingArguments = $true)] [object[]] $Unnamed = @())
        $null = $PSBoundParameters.Remove('Unnamed')
        Send-Mark hidden
        try { Microsoft.PowerShell.Security\Get-Credential @PSBoundParameters @Unnamed } catch { $PSCmdlet.ThrowTerminatingError($_) } finally {
            Send-Mark shown
        }
    }

    Add-Hooks
    Export-ModuleMember -Function (@('Invoke-TandemPrompt', 'Read-TandemLine') + $readers)
    Send-Mark hello
}

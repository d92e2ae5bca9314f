import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { useTransient } from "../store.ts";
import { Button } from "./buttons.tsx";

interface ModalProps {
  title: string;
  className?: string;
  onClose(): void;
  children: ReactNode;
}

function leaveEscapeToControl(event: KeyboardEvent): void {
  if (document.activeElement?.matches("[data-takes-escape=true]")) event.preventDefault();
}

/** Shown for as long as it is rendered. */
export function Modal({ title, className = "", onClose, children }: ModalProps): ReactNode {
  // A button that the pointer has pressed does not get the keyboard back: the next space typed would press it again.
  const [opener] = useState(() =>
    document.activeElement?.matches("button:not(:focus-visible)") ? null : document.activeElement,
  );
  const restoreFocus = (event: Event): void => {
    event.preventDefault();
    if (opener instanceof HTMLElement && opener.isConnected && opener !== document.body) opener.focus();
    else if (document.activeElement === document.body)
      useTransient.setState(({ focusWanted }) => ({ focusWanted: focusWanted ?? "message" }));
  };
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content
          className={`modal ${className}`}
          aria-describedby={undefined}
          onCloseAutoFocus={restoreFocus}
          onEscapeKeyDown={leaveEscapeToControl}
        >
          <Dialog.Title className="modal-title">{title}</Dialog.Title>
          {children}
          <Dialog.Close className="icon-button modal-close" aria-label="Close">
            <X />
          </Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

interface ConfirmProps {
  title: string;
  action: string;
  onAnswer(confirmed: boolean): void;
  children: ReactNode;
}

export function Confirm({ title, action, onAnswer, children }: ConfirmProps): ReactNode {
  return (
    <Modal title={title} onClose={() => onAnswer(false)}>
      <p className="modal-text">{children}</p>
      <div className="modal-actions row">
        <Button onClick={() => onAnswer(false)}>Cancel</Button>
        <Button tone="danger" onClick={() => onAnswer(true)}>
          {action}
        </Button>
      </div>
    </Modal>
  );
}

/** The options of every command that reads files. */
import { type Command, InvalidArgumentError, Option } from 'commander';
import { FORMATS, type ReadOptions } from '../corpus/options.js';

export type ReadFlags = Omit<ReadOptions, 'needSummary' | 'untrimmed'>;

function encodingName(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new InvalidArgumentError('Give an encoding such as utf-8, gb18030, big5, utf-16le or windows-1252.');
  }
}

export function withReadOptions(command: Command): Command {
  return command
    .option('--summaries <file>', 'the second of a pair of line files')
    .addOption(new Option('--format <name>', 'the layout, where the name and first lines mislead').choices(FORMATS))
    .option('--encoding <name>', "the files' encoding (default: utf-8)", encodingName)
    .option('--text-field <name>', 'the field, or column number, that holds the text')
    .option('--summary-field <name>', 'the same for the reference headline')
    .option('--id-field <name>', "the same for the id; '' for none")
    .option('--score-field <name>', "the same for the relevance score; '' for none");
}

export function readOptions(flags: ReadFlags): ReadOptions {
  const { summaries, format, encoding, textField, summaryField, idField, scoreField } = flags;
  return { summaries, format, encoding, textField, summaryField, idField, scoreField };
}

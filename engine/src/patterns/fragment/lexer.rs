//! Splits C++ into tokens. It accepts any text, so that opaque code can still be compared.

const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "->", "::", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=",
    "/=", "%=", "&=", "|=", "^=", "++", "--",
];

pub(crate) fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        if let Some(comment) = rest.strip_prefix("//") {
            rest = comment.split_once('\n').map_or("", |(_, after)| after);
        } else if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/").map_or("", |(_, after)| after);
        } else {
            let (token, after) = rest.split_at(token_length(rest, first));
            tokens.push(token);
            rest = after;
        }
        rest = rest.trim_start();
    }
    tokens
}

pub(crate) fn is_identifier(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

fn token_length(text: &str, first: char) -> usize {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut previous = first;
    let end = match first {
        '"' | '\'' => {
            let mut escaped = true;
            let close = text.find(|c| {
                let closes = c == first && !escaped;
                escaped = c == '\\' && !escaped;
                closes
            });
            close.map(|offset| offset + 1)
        }
        '0'..='9' => text.find(|c| {
            let exponent_sign = matches!((previous, c), ('e' | 'E' | 'p' | 'P', '+' | '-'));
            previous = c;
            !(is_word(c) || c == '.' || c == '\'' || exponent_sign)
        }),
        _ if is_word(first) => text.find(|c| !is_word(c)),
        _ => {
            let operator = OPERATORS.iter().find(|operator| text.starts_with(**operator));
            Some(operator.map_or(first.len_utf8(), |operator| operator.len()))
        }
    };
    end.unwrap_or(text.len())
}

use warpsweep_dsl::samples;
use warpsweep_dsl::syntax::format;

#[test]
fn only_white_space_changes() {
    let untidy = "\u{feff}\n\n  #top  \r\nparam  n=- 1_0 in[ -20 ,5. ]step .5#swept\r\n\
                  let longer_name=sma (close [ 1 ],n)- - 2 # next\n\n\n\
                  buy when not(a>b)and max(# why\n1,(2+\n3),\n\n# alone\n 4\n   )\nplot-n";
    let tidy = "\
#top
param n = -1_0 in [-20, 5.] step .5      #swept
let longer_name = sma(close[1], n) - -2  # next

buy when not (a > b) and max(  # why
    1, (2 +
        3),

    # alone
    4
)
plot -n
";
    assert_eq!(format(untidy).unwrap(), tidy);
    assert_eq!(format(tidy).unwrap(), tidy);
    assert_eq!(format(" \n").unwrap(), "");
}

#[test]
fn a_body_is_indented() {
    let untidy = "input  s or-1\ndef  f( a,b )=a-b\ndef g(x){# why\nvar n=0\n# alone\n\
                  \tn:=max(n,\nx)when x>0\n      return(n)\n  }\ndef h()\n{return -1}\n  short:=1";
    let tidy = "\
input s or -1
def f(a, b) = a - b
def g(x) {  # why
  var n = 0
  # alone
  n := max(n,
      x) when x > 0
  return (n)
}
def h()
{ return -1 }
short := 1
";
    assert_eq!(format(untidy).unwrap(), tidy);
    assert_eq!(format(tidy).unwrap(), tidy);
}

#[test]
fn the_samples_are_formatted() {
    for sample in samples::ALL {
        assert_eq!(format(sample.source).unwrap(), sample.source);
    }
}

#[test]
fn what_does_not_parse_or_would_not_fit_is_refused() {
    assert_eq!(format("buy when (1").unwrap_err()[0].message, "this `(` is never closed");
    let dense = format!("buy when 1{}", "+1".repeat(30_000));
    assert!(format(&dense).unwrap_err()[0].message.contains("limit of 100 KB"));
}

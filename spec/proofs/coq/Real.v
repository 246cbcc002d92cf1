(** The formulas over the real numbers, and the laws of finite sums. *)
From Coq Require Export Reals Lra Lia List.
Export ListNotations.
Open Scope R_scope.

Notation number := R (only parsing).
Notation of_nat := INR (only parsing).
Notation abs := Rabs (only parsing).
Notation greater := Rmax (only parsing).
Definition at_most x y := if Rle_dec x y then true else false.

Load Formulas.

(** Splits on every comparison in the goal. *)
Ltac by_cases :=
  unfold at_most, Rmax, Rabs;
  repeat match goal with
  | |- context [Rcase_abs ?x] => destruct (Rcase_abs x)
  | |- context [Rle_dec ?x ?y] =>
      lazymatch constr:((x, y)) with context [Rle_dec] => fail | _ => destruct (Rle_dec x y) end
  end.

Section Sums.
  Context {A B : Type}.
  Implicit Types (l : list A) (g h k : A -> R).

  Lemma sum_le l g h : (forall x, In x l -> g x <= h x) -> sum l g <= sum l h.
  Proof. induction l; simpl; intros; [lra | apply Rplus_le_compat; auto]. Qed.

  Lemma sum_ext l g h : (forall x, In x l -> g x = h x) -> sum l g = sum l h.
  Proof. induction l; simpl; intros; [| f_equal]; auto. Qed.

  Lemma sum_linear a h b k l g :
    (forall x, g x = a * h x + b * k x) -> sum l g = a * sum l h + b * sum l k.
  Proof. intros H; induction l; simpl; rewrite ?H, ?IHl; ring. Qed.

  Lemma sum_scale a h l g : (forall x, g x = a * h x) -> sum l g = a * sum l h.
  Proof. intros H; induction l; simpl; rewrite ?H, ?IHl; ring. Qed.

  Lemma sum_const l c : sum l (fun _ => c) = INR (length l) * c.
  Proof. induction l; cbn [length]; rewrite ?S_INR; simpl; lra. Qed.

  Lemma sum_zero l g : (forall x, In x l -> g x = 0) -> sum l g = 0.
  Proof. intros H; rewrite (sum_ext _ _ _ H), sum_const; ring. Qed.

  Lemma sum_nonneg l g : (forall x, In x l -> 0 <= g x) -> 0 <= sum l g.
  Proof. intros H; apply sum_le in H; rewrite sum_const in H; lra. Qed.

  Lemma sum_member l g x : (forall y, 0 <= g y) -> In x l -> g x <= sum l g.
  Proof.
    intros H; induction l as [| a l IH]; simpl; [easy |]. intros [-> | I].
    - assert (0 <= sum l g) by now apply sum_nonneg. lra.
    - specialize (IH I); specialize (H a); lra.
  Qed.

  Lemma sum_app l l' g : sum (l ++ l') g = sum l g + sum l' g.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_map (l : list B) (h : B -> A) g : sum (map h l) g = sum l (fun x => g (h x)).
  Proof. induction l; simpl; lra. Qed.

  Lemma mean_linear a h b k l g :
    (forall x, g x = a * h x + b * k x) -> mean l g = a * mean l h + b * mean l k.
  Proof. intros H; unfold mean; rewrite (sum_linear _ _ _ _ _ _ H); lra. Qed.

  Lemma mean_scale a h l g : (forall x, g x = a * h x) -> mean l g = a * mean l h.
  Proof. intros H; unfold mean; rewrite (sum_scale _ _ _ _ H); lra. Qed.
End Sums.

Lemma dot_comm dim a b : dot dim a b = dot dim b a.
Proof. apply sum_ext; intros; ring. Qed.

Lemma dot_linear x a y b dim c w :
  (forall j, c j = x * a j + y * b j) -> dot dim c w = x * dot dim a w + y * dot dim b w.
Proof. intros H; apply sum_linear; intros; rewrite H; ring. Qed.

Lemma dot_sum {A} dim (l : list A) (q : A -> R) (phi : A -> vector) w :
  dot dim (fun j => sum l (fun r => q r * phi r j)) w = sum l (fun r => q r * dot dim w (phi r)).
Proof.
  induction l as [| r l IH]; simpl; [apply sum_zero; intros; ring |].
  rewrite <- IH, (dot_comm _ w), <- (Rmult_1_l (dot dim (fun j => sum l _) w)).
  apply dot_linear; intros; ring.
Qed.

Lemma entry_le_dot dim a j : (j < dim)%nat -> a j * a j <= dot dim a a.
Proof. intros; apply (sum_member _ (fun j => a j * a j)); [intros; nra | apply in_seq; lia]. Qed.
